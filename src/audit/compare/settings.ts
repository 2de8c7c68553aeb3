export const compareSettings = {};
