import * as nn from "../../nn/index.js";
import { headWidth } from "../../nn/layers/attention.js";
import { NORM_EPSILON } from "../../nn/layers/normalization.js";
import type { BaseConfig, Encoder } from "./encoder.js";
import { ACTIVATION, COUNT, divisorOf, RATE } from "./settings.js";

export interface TransformerConfig extends BaseConfig, nn.BlockOptions {
  kind: "transformer";
  tokenWidth: number;
  /** The cost of one block is linear in the number of columns. Each further block's is quadratic. */
  blocks: number;
  inputDropout: number;
}

/** The standardised column tokens, through the only two products that the class token's attention needs. */
interface Columns {
  /** Directions [batch or 1, heads, token width] to their products with each token, [batch, heads, columns]. */
  score(directions: nn.Value): nn.Value;
  /** Shares [batch, heads, columns] to the tokens' weighted sums, [batch, heads, token width]. */
  pool(shares: nn.Value): nn.Value;
}

/**
 * A tabular transformer: one token for each column (bias + value × weight), a class token and pre-norm blocks.
 * The code is read from the class token alone, so in the last block only that token queries the columns.
 */
export const transformer: Encoder<TransformerConfig> = {
  reads: "tables",
  accepts: (input) => input.length === 1,

  defaults: (input) => ({
    kind: "transformer",
    input,
    width: 8,
    tokenWidth: 64,
    blocks: 1,
    heads: 4,
    hidden: 128,
    activation: "relu",
    inputDropout: input[0] > 32 ? 0.3 : 0,
    dropout: 0.1,
  }),

  rules: ({ tokenWidth }) => ({
    width: COUNT,
    tokenWidth: COUNT,
    blocks: COUNT,
    heads: divisorOf("tokenWidth", [tokenWidth]),
    hidden: COUNT,
    activation: ACTIVATION,
    inputDropout: RATE,
    dropout: RATE,
  }),

  build(scope, x, config) {
    const { input, tokenWidth, blocks } = config;
    const values = nn.dropout(scope, x, config.inputDropout);
    const spread = 1 / Math.sqrt(tokenWidth);
    const weight = scope.parameter("tokens.weight", [input[0], tokenWidth], { uniform: spread / 4 });
    const bias = scope.parameter("tokens.bias", [input[0], tokenWidth], { uniform: spread }, false);
    let summary = nn.reshape(scope.parameter("tokens.class", [tokenWidth], { uniform: spread }), [1, tokenWidth]);

    let columns = implicitColumns(values, weight, bias);
    if (blocks > 1) {
      const embedded = nn.add(nn.mul(nn.reshape(values, [nn.BATCH, input[0], 1]), weight), bias);
      let tokens = nn.concat([nn.broadcast(summary, [nn.BATCH, 1, tokenWidth]), embedded], 1);
      for (let i = 0; i < blocks - 1; i++) tokens = nn.transformerBlock(scope.child(`block${i}`), tokens, config);
      summary = nn.reshape(nn.slice(tokens, 0, 1, 1), [nn.BATCH, tokenWidth]);
      columns = explicitColumns(nn.slice(tokens, 1, input[0] + 1, 1));
    }

    const last = scope.child(`block${blocks - 1}`);
    const change = nn.dropout(scope, classAttention(last, summary, columns, config), config.dropout);
    const encoded = nn.feedForward(last.child("feedForward"), nn.add(summary, change), config);
    return nn.dense(scope.child("output"), nn.layerNorm(scope.child("norm"), encoded), config.width);
  },
};

function explicitColumns(tokens: nn.Value): Columns {
  const standard = nn.standardize(tokens);
  return {
    score: (directions) => nn.matmul(directions, standard, { transposeRight: true }),
    pool: (shares) => nn.matmul(shares, standard),
  };
}

/**
 * With w and b centred, a standardised token is (x w + b) / σ, where σ² is a quadratic in the column's value x.
 * So no batch × columns × width tensor need exist. The directions must be the same for every row.
 */
function implicitColumns(values: nn.Value, weight: nn.Value, bias: nn.Value): Columns {
  const [count, width] = weight.shape;
  const [w, b] = [weight, bias].map((table) => nn.sub(table, nn.mean(table, 1, true)));
  const moment = (left: nn.Value, right: nn.Value): nn.Value => nn.mean(nn.mul(left, right), 1);
  const linear = nn.add(nn.mul(values, moment(w, w)), nn.mul(moment(w, b), 2));
  const variance = nn.add(nn.mul(values, linear), moment(b, b));
  const ofBias = nn.div(1, nn.sqrt(nn.add(nn.relu(variance), NORM_EPSILON)));
  const terms = [
    { table: w, factor: nn.reshape(nn.mul(values, ofBias), [nn.BATCH, 1, count]) },
    { table: b, factor: nn.reshape(ofBias, [nn.BATCH, 1, count]) },
  ];
  return {
    score(directions) {
      const flat = nn.reshape(directions, directions.shape.slice(1));
      return terms
        .map(({ table, factor }) => nn.mul(factor, nn.matmul(flat, table, { transposeRight: true })))
        .reduce(nn.add);
    },
    pool(shares) {
      const heads = shares.shape[1];
      const sums = terms.map(({ table, factor }) =>
        nn.matmul(nn.reshape(nn.mul(shares, factor), [nn.BATCH * heads, count]), table),
      );
      return nn.reshape(sums.reduce(nn.add), [nn.BATCH, heads, width]);
    },
  };
}

/**
 * `nn.attention` of the normalised class token over the normalised columns, reassociated: the key matrix moves to the
 * query, and the value matrix acts after pooling, so that neither multiplies every token.
 */
function classAttention(block: nn.Scope, summary: nn.Value, columns: Columns, config: TransformerConfig): nn.Value {
  const { heads, tokenWidth: width } = config;
  const size = headWidth(width, heads);
  const rows = summary.shape[0];
  const scope = block.child("attention");
  const gain = block.parameter("norm.gain", [width], 1);
  const shift = block.parameter("norm.bias", [width], 0);
  const swap = (x: nn.Value): nn.Value => nn.transpose(x, [1, 0, 2]);
  const byHead = (name: string): nn.Value =>
    swap(nn.reshape(scope.parameter(name, [width, width], { uniform: 1 / Math.sqrt(width) }), [width, heads, size]));

  const query = nn.dense(scope.child("query"), nn.layerNorm(block.child("norm"), summary), width);
  const directions = nn.matmul(swap(nn.reshape(query, [rows, heads, size])), byHead("key.weight"), {
    transposeRight: true,
  });
  const shares = nn.softmax(columns.score(swap(nn.mul(directions, nn.mul(gain, 1 / Math.sqrt(size))))));
  const mixed = nn.matmul(swap(nn.add(nn.mul(columns.pool(shares), gain), shift)), byHead("value.weight"));
  return nn.dense(scope.child("output"), nn.reshape(swap(mixed), [nn.BATCH, width]), width);
}
