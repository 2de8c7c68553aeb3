import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { unzipSync, zipSync } from "fflate";
import { describe, expect, onTestFinished, test } from "vitest";
import { UserError } from "../../../src/base/errors.js";
import { decodeSafetensors, encodeSafetensors } from "../../../src/base/safetensors.js";
import { readArray } from "../../../src/cohort/read/arrays.js";
import { LIMITS } from "../../../src/cohort/read/limits.js";
import { fill, fixture, readTable, refusal, write } from "./support.js";

const COLUMNS = ["id", "died", "age", "lactate", "ward", "smoker"];
const read = (path) => readTable(path, COLUMNS, ["id"]);
const bytesOf = (name) => readFileSync(fixture(name));

describe("tables written by pandas, pyarrow and openpyxl", () => {
  test("the CSV file has the values that were written", async () => {
    const { id, lactate, ward } = await read(fixture("clean.csv"));
    expect([id[7], lactate[2], ward.slice(0, 3)]).toEqual(["007", null, ["médecine", "surgery, general", null]]);
  });

  test.each(["titled.xlsx", ...["none", "snappy", "gzip", "zstd", "brotli", "lz4"].map((codec) => `${codec}.parquet`)])(
    "%s equals the CSV file",
    async (name) => {
      expect(await read(fixture(name))).toEqual(await read(fixture("clean.csv")));
    },
  );

  test("a workbook's dates are ISO text, and a formula's error is missing", async () => {
    expect((await readTable(fixture("titled.xlsx"), ["admitted"])).admitted[1]).toBe("2020-01-02");
    expect((await readTable(fixture("titled.xlsx"), ["ratio"])).ratio.slice(3, 6)).toEqual([3, null, 5]);
  });

  test("other files are told what they are", async () => {
    expect(await refusal(readTable(fixture("nested.parquet")))).toMatch(/"embedding" holds lists/);
    expect(await refusal(readTable(write(zipSync({ "a.csv": new Uint8Array(3) }))))).toMatch(/not an XLSX workbook/);
    expect(await refusal(readTable(write(Buffer.from("d0cf11e0a1b11ae1", "hex"))))).toMatch(
      /old or password-protected/,
    );
    expect(await refusal(readTable(fixture("f4.npy")))).toMatch(/an array, not a table/);
  });
});

describe("arrays", () => {
  test.each(["f2", "f4", "big-f8", "i8", "u1"])("%s.npy", async (name) => {
    const { rows, cols, data } = await readArray(fixture(`${name}.npy`));
    expect([rows, cols, Array.from(data)]).toEqual([2, 3, [1, 2, 3, 4, 5, 6]]);
  });

  test("Fortran order is noted, and pickled objects are refused", async () => {
    expect(await readArray(fixture("fortran.npy"))).toMatchObject({
      columnMajor: true,
      data: Float32Array.of(1, 4, 2, 5, 3, 6),
    });
    expect(await refusal(readArray(fixture("objects.npy")))).toMatch(/plain array of numbers/);
  });

  test.each(["float16", "bfloat16", "float32", "float64", "int64", "int16"])(
    "a %s tensor from PyTorch",
    async (name) => {
      const { data } = await readArray(fixture("tensors.safetensors"), name);
      expect(Array.from(data)).toEqual(
        name.startsWith("int") ? [1, -2, 0, 0, 256, 0] : [1.5, -2, 0, 2 ** -24, 256, -0.125],
      );
    },
  );

  test("one of several tensors must be named", async () => {
    expect(await refusal(readArray(fixture("tensors.safetensors")))).toMatch(/holds 6 tensors/);
    expect(await refusal(readArray(fixture("tensors.safetensors"), "flaot16"))).toMatch(/Did you mean "float16"/);
  });

  test("safetensors round-trip, from views and at any alignment", () => {
    const tensors = new Map([
      ["__proto__", { dims: [3], data: Uint8Array.of(1, 2, 3) }],
      ["a", { dims: [1, 2], data: Float64Array.of(9, Math.PI, Number.NaN).subarray(1) }],
      ["b", { dims: [0], data: new Float32Array(0) }],
      ["c", { dims: [], data: Int32Array.of(-7) }],
    ]);
    expect(decodeSafetensors(Buffer.concat([Buffer.of(0), encodeSafetensors(tensors)]).subarray(1))).toEqual(tensors);
  });
});

const lower = (limits) => {
  const before = { ...LIMITS };
  Object.assign(LIMITS, limits);
  onTestFinished(() => void Object.assign(LIMITS, before));
};

describe("limits", () => {
  test("rows, columns and the length of a line", async () => {
    expect(await refusal(readTable(write(gzipSync("1\n".repeat(5_100_000)))))).toMatch(/limit is 5,000,000 rows/);
    expect(await refusal(readTable(fixture("many-rows.parquet")))).toMatch(/limit is 5,000,000 rows/);
    expect(await refusal(readTable(write("a,".repeat(100_001))))).toMatch(/limit is 100,000 columns/);
    expect(await refusal(readTable(write(gzipSync(Buffer.alloc(34e6, "a"), { level: 1 }))))).toMatch(
      /bytes in one line/,
    );
  });

  test("cells are counted before any is stored", async () => {
    const text = `${fill(1000, (index) => `c${index}`).join(",")}\n${"1\n".repeat(300_000)}`;
    expect(await refusal(readTable(write(text)))).toMatch(/limit is 200,000,000 cells/);
  });

  test("unpacked size", async () => {
    lower({ bytes: 50_000, workbookBytes: 50_000 });
    const parts = { ...unzipSync(bytesOf("titled.xlsx")), "xl/padding.xml": new Uint8Array(60_000) };
    expect(await refusal(readTable(write(zipSync(parts))))).toMatch(/50,000 unpacked bytes/);
    expect(await refusal(readTable(write(gzipSync("1,2\n".repeat(20_000)))))).toMatch(/50,000 unpacked bytes/);
  });

  test("a workbook with one far cell", async () => {
    expect(await refusal(readTable(fixture("far-cell.xlsx")))).toMatch(/cells for a workbook/);
  });

  test("a .npy header that claims more than the file has", async () => {
    const claiming = (shape) =>
      write(
        Buffer.from(bytesOf("f4.npy").toString("latin1").replace("(2, 3), }          ", shape.padEnd(19)), "latin1"),
        "a.npy",
      );
    expect(await refusal(readArray(claiming("(90000, 90000), }")))).toMatch(/limit is 200,000,000 cells/);
    expect(await refusal(readArray(claiming("(9000, 900), }")))).toMatch(/size does not match its shape/);
  });
});

describe("damaged files give a result or a UserError", () => {
  const survives = (attempt) =>
    attempt.then(
      () => true,
      (error) => error instanceof UserError || Promise.reject(error),
    );

  test.each([
    "clean.csv",
    "titled.xlsx",
    "none.parquet",
    "snappy.parquet",
    "zstd.parquet",
    "f4.npy",
    "tensors.safetensors",
  ])("%s", async (name) => {
    lower({ pageMilliseconds: 200 });
    const original = bytesOf(name);
    const edits = fc.array(fc.tuple(fc.nat(original.length - 1), fc.nat(255)), { maxLength: 3 });
    const property = fc.asyncProperty(edits, fc.option(fc.nat(original.length), { freq: 2 }), (changes, cut) => {
      const bytes = Buffer.from(original);
      for (const [at, byte] of changes) bytes[at] = byte;
      const path = write(bytes.subarray(0, cut ?? bytes.length), name);
      return survives(/npy|safetensors/.test(name) ? readArray(path, "float16") : read(path));
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test("any bytes, and any text made of the characters that matter", async () => {
    const text = fc.string({ unit: fc.constantFrom(...'",;\t\n\r 01.-ea'), maxLength: 40 });
    const property = fc.asyncProperty(fc.oneof(fc.uint8Array(), text), (content) =>
      survives(readTable(write(content))),
    );
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
