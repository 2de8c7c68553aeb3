import { range } from "../../base/arrays.js";
import type { FitContext } from "../../base/context.js";
import { type Matrix, pickRows, tabulate } from "../../linalg/matrix.js";
import { batchCount } from "../../nn/batches.js";
import * as nn from "../../nn/index.js";
import { tensorRows } from "../encoders/row-source.js";
import type { ProbeSplit } from "./ridge-probe.js";

const HIDDEN = 64;
const BATCH_SIZE = 128;
const MOST_STEPS = 3000;

/**
 * A two-layer network's predictions for every row. Each target keeps the checkpoint with its own least validation
 * error, and the untrained network, which predicts 0, is among the candidates.
 */
export async function neuralProbe(
  design: Matrix,
  targets: Matrix,
  { fitting, validation }: ProbeSplit,
  context: FitContext,
): Promise<Matrix> {
  const network: nn.Network = (scope) => {
    const first = nn.relu(nn.dense(scope.child("first"), scope.input("x", [nn.BATCH, design.cols]), HIDDEN));
    const second = nn.relu(nn.dense(scope.child("second"), first, HIDDEN));
    const predicted = nn.dense(scope.child("output"), second, targets.cols, { weight: 0 });
    return { predicted, loss: nn.mean(nn.square(nn.sub(predicted, scope.input("y", [nn.BATCH, targets.cols])))) };
  };
  const [x, y] = [design, targets].map(({ data, cols }) => tensorRows(Float32Array.from(data), [cols]));
  const fill = (rows: Int32Array): nn.Inputs => ({ x: x.gather(rows), y: y.gather(rows) });
  const predictor = nn.predictor(network, ["predicted"]);
  const predict = async (weights: nn.Weights, rows: Int32Array): Promise<Float64Array> =>
    (await predictor(weights, { rows, fill }, context)).predicted.data;

  const truth = pickRows(targets, validation).data;
  const best = Array.from({ length: targets.cols }, () => ({ error: Infinity, weights: {} as nn.Weights }));
  const validate = async (weights: nn.Weights): Promise<number> => {
    const predicted = await predict(weights, validation);
    const errors = new Float64Array(targets.cols);
    for (let at = 0; at < truth.length; at++) errors[at % targets.cols] += (predicted[at] - truth[at]) ** 2;
    for (const [j, error] of errors.entries()) if (error < best[j].error) best[j] = { error, weights };
    return best.reduce((total, { error }) => total + error, 0);
  };
  await validate(nn.initialWeights(network, context.seed));

  const steps = batchCount(fitting.length, BATCH_SIZE);
  const schedule = { epochs: Math.ceil(MOST_STEPS / steps), validateEvery: Math.ceil(15 / steps), patience: 8 };
  const optimiser = { batchSize: BATCH_SIZE, learningRate: 4e-3, weightDecay: 0.05 };
  await nn.train(network, { rows: fitting, fill, validate, ...schedule, ...optimiser }, context);

  const outputs = new Map<nn.Weights, Float64Array>();
  for (const { weights } of best)
    if (!outputs.has(weights)) outputs.set(weights, await predict(weights, range(x.rows)));
  const columns = best.map(({ weights }) => outputs.get(weights) as Float64Array);
  return tabulate(design.rows, targets.cols, (i, j) => columns[j][i * targets.cols + j]);
}
