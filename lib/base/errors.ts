/** A mistake in what the user gave us. Its message is all that they need to see. */
export class InputError extends Error {}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
