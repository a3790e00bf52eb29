import { expect, test } from "vitest";
import { MASKS } from "./mask";
import { Masker } from "./masker";

test.each([
  ["--db-password=abc --port=80", "--db-password=# --port=80"],
  ["run --api-key abc --port 80", "run --api-key # --port 80"],
  ["user: me\npassword: two words\nport: 80", "user: me\npassword: #\nport: 80"],
  ['{"token":"a\\"b","port":80}', '{"token":#,"port":80}'],
  ["SECRET_KEY = 'a b'", "SECRET_KEY = #"],
  [
    ["--token", "abc", "--token", "--port"],
    ["--token", "#", "--token", "--port"],
  ],
  ["- password: |\n    two\n\n    lines\n  port: 80", "- password: |\n    #\n\n    #\n  port: 80"],
  ["DB_PASS=abc SECRET_KEY_BASE=abc bypass=on", "DB_PASS=# SECRET_KEY_BASE=# bypass=on"],
  ["<db-password>abc</db-password><port>80</port>", "<db-password>#</db-password><port>80</port>"],
  ['requirepass abc\nAuthorization "Bearer abc"', 'requirepass #\nAuthorization "Bearer #"'],
  [
    "- name: DB_PASSWORD\n  value: abc\n- name: PORT\n  value: 80",
    "- name: DB_PASSWORD\n  value: #\n- name: PORT\n  value: 80",
  ],
  ["example.com/external-secret:1.2", "example.com/external-secret:1.2"],
  ["--token-file=/run/token --use-token=true", "--token-file=/run/token --use-token=true"],
])("%j is shown as %j", (value, shown) => {
  const masked = JSON.stringify(new Masker([]).values({ value }));
  expect(JSON.parse(masked.replace(MASKS, "#"))).toEqual({ value: shown });
});
