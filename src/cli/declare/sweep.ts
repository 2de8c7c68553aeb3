import { type Command, InvalidArgumentError, Option } from "commander";
import { addOutputFlags, addWorkersFlag, deviceFlag } from "../flags.js";
import { examples } from "./help.js";
import { number, once, repeated, wholeNumber } from "./parsers.js";

const LONGEST_RANGE = 1000;

/** "1-3,7" is 1, 2, 3 and 7. */
function seeds(text: string): number[] {
  const [first, last] = /^(\d+)-(\d+)$/.exec(text)?.slice(1).map(Number) ?? [number(text), number(text)];
  if (last < first || last - first >= LONGEST_RANGE) {
    throw new InvalidArgumentError(`A range runs upwards, over at most ${LONGEST_RANGE} seeds.`);
  }
  return Array.from({ length: last - first + 1 }, (_, step) => first + step);
}

function listOf(parse: (text: string) => unknown): (text: string, earlier?: unknown[]) => unknown[] {
  return (text, earlier = []) => [...earlier, ...text.split(",").flatMap((item) => parse(item.trim()))];
}

export function addSweep(program: Command): void {
  const command = program
    .command("sweep")
    .description("run a study over seeds × τ × methods, here or on Slurm, into one report")
    .argument("<study>", 'a study file, which may list the values under "sweep:"')
    .optionsGroup("The grid, instead of the file's:")
    .option("--seeds <values>", "such as 1-5 or 1,2,7", listOf(seeds))
    .option(
      "--tau <values>",
      "such as 0.3,0.5,auto",
      listOf((text) => (text === "auto" ? text : number(text))),
    )
    .option("--methods <names>", "sccr, end-to-end, or any that --compare takes", listOf(String))
    .optionsGroup("On a cluster:")
    .option("--slurm", "submit the unfinished jobs as one array, and wait for them")
    .option("--no-wait", "return once they are submitted")
    .option("--at-once <count>", "the most jobs that run at a time", wholeNumber(1))
    .option("--sbatch <argument>", "passed to sbatch, as in --sbatch=--mail-type=END; repeatable", repeated)
    .optionsGroup("Running:")
    .option("--out <folder>", "the sweep's folder; its finished jobs are kept (default: twoview-sweep)", once)
    .option("--force", "run again the jobs there whose data or settings have changed")
    .addOption(new Option("--status", "start nothing: list the jobs and report the finished ones").conflicts("dryRun"))
    .option("--dry-run", "check the grid and the data, list the jobs, write nothing")
    .addOption(deviceFlag());
  addOutputFlags(addWorkersFlag(command), "print sweep.json instead of the summary")
    .addHelpText(
      "after",
      examples(
        "sweep twoview-demo/study.yaml --seeds 1-3 --tau 0.3,0.6",
        "sweep study.yaml --slurm --no-wait",
        "sweep study.yaml --status",
      ),
    )
    .action(async (study, flags) => (await import("../commands/sweep.js")).sweepCommand(study, flags));
}
