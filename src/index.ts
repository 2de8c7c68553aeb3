export { UserError, type Warning } from "./base/errors.js";
