/** The API group of all that Holdfast stores. */
export const GROUP = "holdfast.internal";
export const VERSION = "v1alpha1";
export const API = `${GROUP}/${VERSION}`;
