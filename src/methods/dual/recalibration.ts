export { recalibrate, softmaxRows } from "../../stats/recalibration.js";
