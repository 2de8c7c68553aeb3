import type { Command } from "commander";
import { joined, number } from "./parsers.js";

export function addCompareFlags(command: Command): Command {
  return command
    .optionsGroup("Rival removal methods:")
    .option(
      "--compare <methods|all>",
      "linear, or any of: projection, ols, leace, leace-regularised, top-cca, dcca, jive, ajive; " +
        "and as networks: ols-end-to-end, leace-end-to-end, vcca, dsn",
      joined,
    )
    .option("--compare-ranks <ranks>", "ranks to try for top-cca, dcca, jive and ajive (default: 1,2,4,8)", (text) =>
      text.split(",").map(number),
    );
}
