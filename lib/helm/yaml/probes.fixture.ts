const values = (expected, ...texts) => texts.map((text) => [`a: ${text}`, { a: expected }]);
const strings = (...texts) => texts.flatMap((text) => values(text, text));

/** Values files with what Helm makes of each. A scenario gives the same table to the real program. */
export const PROBES = [
  ...values(true, "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "True", "!!bool 'yes'"),
  ...values(false, "n", "N", "no", "No", "NO", "off", "Off", "OFF", "FALSE"),
  ...values(null, "", "~", "null", "Null", "NULL"),
  ...values(493, "0755", "0o755", "0O755", "+0_755", "0x1eD", "0b111101101", "4_93", "4.93e2", "!!int '493'"),
  ...values(-8, "-010", "-0x8", "0b-1000", "-8.", "!!float -8"),
  ...values(89, "089", "089.0"),
  ...values(0.5, ".5", "+.5", "0.50", "5e-1", ".5_0"),
  ...values(1.234e59, "1234e56"),
  ...values(2 ** 53, "9007199254740993"),
  ...values(2 ** 64, "0xFFFFFFFFFFFFFFFF", "18446744073709551616"),
  ...strings("yEs", "nULL", "1:30", "2024-01-02", "2024-01-02T03:04:05Z", "12e999", "=", "<<", "1.2.3", "0x", "_1"),
  ...strings("._5", "1e", "+", "0x1FFFFFFFFFFFFFFFF", "+0xFFFFFFFFFFFFFFFF", "0o8", "Infinity", "1,000"),
  ...values("null", "'null'", '"null"', "!!str null", "! null", "!custom null", "!!binary bnVsbA==", "|-\n  null"),
  ["on: 1\nno: 2\n010: 3\n1.10: 4\n1e6: 5\n0.00001: 6", { true: 1, false: 2, 8: 3, 1.1: 4, "1e+06": 5, "1e-05": 6 }],
  ["3.14159265358979: 1\n9007199254740993: 2\n'on': 3", { 3.1415927: 1, "9007199254740993": 2, on: 3 }],
  ["a: { b: 1 }\na: { c: 2 }", { a: { c: 2 } }],
  ["a: &a { k: 1 }\nb: { <<: *a, k: 2 }\nc: { k: 2, <<: *a }", { a: { k: 1 }, b: { k: 2 }, c: { k: 1 } }],
  ["<<: [{ a: 1 }, { a: 2, b: 2 }]\n'<<': 3", { a: 1, b: 2, "<<": 3 }],
  ["a: &x 1\nb: &y [*x]\nc: &x 2\nd: *y\ne: *x", { a: 1, b: [1], c: 2, d: [1], e: 2 }],
  ["a: { b: 1, c: [1] }\n---\n---\na: { c: [2], d: 3 }\n---", { a: { b: 1, c: [2], d: 3 } }],
  ["a:\n  b: [\n1,\n2\n]\n  c: 3", { a: { b: [1, 2], c: 3 } }],
  ['a:\n  b: "x\ny"\n  c: 3', { a: { b: "x y", c: 3 } }],
  ["a:\n  b:\n  |-\n    x\n  c: 3", { a: { b: "x", c: 3 } }],
  ["a:\n#comment\n  x\nb: 'y'#comment", { a: "x", b: "y" }],
  ["a: |\r\n  x\r\n  y", { a: "x\ny\n" }],
  ["\uFEFFa: 1", { a: 1 }],
  ["# nothing", {}],
];

/** Values files that Helm refuses, with the line at fault. */
export const REFUSED = [
  ["a: 1\nb: .inf", 2],
  ["a: 1\n~: 2", 2],
  ["a: 1\nb: {{ hunter2 }}", 2],
  ["a: !!int hunter2", 1],
  ["a: !!binary hunter2", 1],
  ["a: 1\nb: *hunter2", 2],
  ["a: &a\n  b: *a", 2],
  ["a: &a [{ b: 1 }]\n<<: *a", 2],
  ["a: 1\nb: [hunter2\nc: 2", 2],
  ['a: 1\nb: "hunter2\nc: 2', 2],
  ['a: "hunter2\\q"', 1],
  ["a: 1\nb: hunter2: 2", 2],
  ["a:\n\tb: hunter2", 2],
  ["a: 1\nb: |hunter2\n  c", 2],
  ["a: 1\nb: @hunter2", 2],
  ["a: 1\n---\n- hunter2", 3],
  ["hunter2", 1],
];
