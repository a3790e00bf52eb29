export const systemBrowser: string | undefined;
