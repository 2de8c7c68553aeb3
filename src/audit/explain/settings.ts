export const explainSettings = {};
