import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { stringify } from "yaml";
import { loadSettings, VARIABLES } from "@/lib/config/load";
import { settingsSchema } from "@/lib/config/settings";
import { parseTargetUrl } from "@/lib/config/target-url";
import { Problem } from "@/lib/errors/problem";
import { plainUrl } from "@/lib/settings/target-fields";
import { ROOT_DIR } from "../support/cachescope";
import { tempDir } from "../support/redis";

const dir = tempDir();
afterAll(() => rmSync(dir, { recursive: true }));

function write(name: string, content: string | Buffer) {
  writeFileSync(join(dir, name), content);
  return join(dir, name);
}
const load = (yaml: string | Buffer, env = {}) => loadSettings([], { config: write("settings.yaml", yaml) }, env);

function mistake(run: () => unknown) {
  try {
    run();
  } catch (error) {
    expect(error).toBeInstanceOf(Problem);
    return (error as Problem).message.replace(`${dir}/`, "");
  }
  throw new Error("It was accepted.");
}

const SAMPLE = `
port: \${PORT:-8080}
readOnly: yes
dataDir: data
targets:
  - redis://one:6379
  - url: rediss://two:6380
    name: 2024
    password: 007
    tls:
      ca: \${file:ca.pem}
    sentinel:
      password: \${SENTINEL}
    environment:
namespaces:
  - { pattern: "shop:v{version}:*", db: 2 }
`;
write("ca.pem", "-----BEGIN CERTIFICATE-----\nabc\n");
const env = { SENTINEL_FILE: write("secret", "a: b # c\n") };

test("the file's text takes each field's type, with references filled in from variables and files", () => {
  expect(load(SAMPLE, env)).toMatchObject({
    port: 8080,
    readOnly: true,
    dataDir: join(dir, "data"),
    targets: [
      { url: "redis://one:6379" },
      {
        name: "2024",
        password: "007",
        tls: { ca: "-----BEGIN CERTIFICATE-----\nabc" },
        sentinel: { password: "a: b # c" },
      },
    ],
    namespaces: [{ pattern: "shop:v{version}:*", db: 2 }],
  });
});

test("a file reads the same however it was saved", () => {
  const saved = [
    `\uFEFF${SAMPLE}`,
    SAMPLE.replaceAll("\n", "\r\n"),
    SAMPLE.replaceAll("\n", " \r"),
    `---${SAMPLE}...\n`,
  ];
  for (const text of saved) expect(load(text, env)).toEqual(load(SAMPLE, env));
  for (const empty of ["", "\uFEFF", "---\n", "# nothing yet\n"]) expect(load(empty)).toEqual(settingsSchema.parse({}));
  expect(load('{\n\t"port":\t1\n}').port).toBe(1);
});

test("a file in UTF-16 is refused as such, with or without its byte order mark", () => {
  for (const text of [SAMPLE, `\uFEFF${SAMPLE}`, "port: 1"])
    for (const bytes of [Buffer.from(text, "utf16le"), Buffer.from(text, "utf16le").swap16()])
      expect(mistake(() => load(bytes))).toContain("is not UTF-8 text");
});

test("a thousand targets can share their fields through one anchor", () => {
  const others = Array.from({ length: 999 }, (_, n) => `  - { <<: *first, url: host${n} }\n`);
  const { targets } = load(`targets:\n  - &first { url: host, environment: production }\n${others.join("")}`);
  expect(targets.at(-1)).toEqual({ url: "host998", environment: "production" });
});

test("flags come before variables, and variables before the file", () => {
  const config = write("order.yaml", "port: 1\nhost: a\nlogLevel: warn\ntargets: [one]");
  const variables = {
    CACHESCOPE_PORT: "2",
    CACHESCOPE_HOST: "b",
    CACHESCOPE_TRUSTED_PROXIES: "10.0.0.0/8, ::1",
    REDIS_URL: "unused",
  };
  expect(loadSettings(["two"], { config, port: 3 }, variables)).toMatchObject({
    port: 3,
    host: "b",
    logLevel: "warn",
    trustedProxies: ["10.0.0.0/8", "::1"],
    targets: [{ url: "one" }, { url: "two" }],
  });
  const inKubernetes = { CACHESCOPE_PORT: "tcp://10.0.0.1:4379", REDIS_URL: "one", CACHESCOPE_ADMIN_TOKEN: "" };
  expect(loadSettings([], {}, inKubernetes)).toMatchObject({ port: 4379, targets: [{ url: "one" }] });
});

test.each([
  ["targets:\n  - url: a\n    pasword: hunter2", "line 3: `targets[0].pasword` is not a setting"],
  ["targets:\n  - url: a\n  - name: b\n    password: hunter2", "line 3: `targets[1].url` is missing"],
  ["targets:\n  - url: http://:hunter2@a", "line 2: `targets[0].url` is not valid: The Redis URL must start"],
  ["\nport: hunter2", "line 2: `port` must be a number"],
  ["history:\n  minutesForDays: -1", "line 2: `history.minutesForDays` is not valid"],
  ["targets:\n  - url: a\n    password: ${NOPE}", "line 3: in `password`, the variable NOPE is not set"],
  ["adminToken: ${hunter2!}", "line 1: in `adminToken`, write a reference as"],
  ["port: 1\nadminToken: !hunter2", "line 2: this is not valid YAML"],
  ["port: 1\nadminToken: *hunter2", "line 2: this is not valid YAML"],
  ["port: 1\nadminToken: &hunter2", "line 2: this is not valid YAML"],
  ["port: 1\nadminToken: hunter2: x", "line 2: the indentation is off"],
  ["admin: { password: abc,hunter2 }", "line 1: this is not valid YAML"],
  ['adminToken: "hunter2\\q"', "line 1: a backslash"],
  ["admin:\n\tpassword: hunter2", "line 2: YAML is indented with spaces"],
  ["targets:\n  - url: a\n  \tpassword: hunter2", "line 3: YAML is indented with spaces"],
  ["targets:\n  - url: a\n\u00a0\u00a0password: hunter2", "line 3: it holds a no-break space"],
  ["port: 1\n\uFEFFadminToken: hunter2", "line 2: it holds an invisible character"],
  ["adminToken: “hunter2”", "line 1: these quotes are curly"],
  ["adminToken: $ADMIN_TOKEN", "line 1: write a variable as ${NAME}"],
  ["read_only: true", "line 1: `read_only` is not a setting"],
  ["port: 1\nport: 2", "line 2: this field is given twice"],
  ["targets:\n  - a\n  - redis://:hunter2@a:6379/", "line 3: the target a-6379 is given twice"],
  ["```yaml\nport: 1\n```", "line 1: remove the ``` lines"],
  ["port:\u00a01\nhost: a", "line 1: it holds a no-break space"],
  ["- hunter2", "line 1: expected fields"],
  ["alertChannels:\n  - { name: a, type: slack, url: hunter2 }", "line 2: `alertChannels[0].url` is not valid"],
  ["oidc:\n  issuer: https://id.example\n  roles: { admin: ops }", "line 1: `oidc.clientId` is missing"],
])("the mistake in %j is named by its line, and no value is quoted", (yaml, expected) => {
  const message = mistake(() => load(yaml));
  expect(message).toContain(`settings.yaml, ${expected}`);
  expect(message).not.toMatch(/hunter2|\n/);
});

test.each([
  [{ CACHESCOPE_PORT: "hunter2" }, "CACHESCOPE_PORT: `port` must be a number."],
  [{ CACHESCOPE_ADMIN_EMAIL: "a@example.com" }, "CACHESCOPE_ADMIN_PASSWORD: `admin.password` is missing."],
  [
    { CACHESCOPE_ENCRYPTION_KEY: "hunter2" },
    "CACHESCOPE_ENCRYPTION_KEY: `encryptionKey` is not valid: Use at least 32",
  ],
  [{ CACHESCOPE_PUBLIC_URL: "https://example.com/cache" }, "a path cannot be served"],
  [{ CACHESCOPE_TRUSTED_PROXIES: "loopback,10.0.0.0/33" }, "CACHESCOPE_TRUSTED_PROXIES: `trustedProxies[1]`"],
  [
    { CACHESCOPE_ADMIN_TOKEN_FILE: join(dir, "absent") },
    "The file that CACHESCOPE_ADMIN_TOKEN_FILE names does not exist.",
  ],
  [{ REDIS_URL: "http://:hunter2@a" }, "REDIS_URL: The Redis URL must start with"],
])("a mistake in %j names the variable", (variables, expected) => {
  const message = mistake(() => loadSettings([], {}, variables));
  expect(message).toContain(expected);
  expect(message).not.toContain("hunter2");
});

test("any password arrives unchanged, from a variable or quoted in the file", async () => {
  await fc.assert(
    fc.property(fc.string({ unit: "grapheme-ascii", minLength: 1 }), (password) => {
      fc.pre(password.trim() !== "" && !password.includes("${"));
      const quoted = stringify(password, { defaultStringType: "QUOTE_DOUBLE" }).trim();
      const { targets } = load(`targets:\n- url: a\n  username: \${P}\n  password: ${quoted}`, { P: password });
      expect(targets).toEqual([{ url: "a", username: password, password }]);
    }),
  );
  expect(load("adminToken: a$${B}").adminToken).toBe("a${B}");
  expect(load('adminToken: "$B"').adminToken).toBe("$B");
});

test("any text is either settings or one sentence", async () => {
  const pieces = [
    "targets",
    "port",
    "admin",
    "url",
    "<<",
    "a",
    "1",
    ": ",
    ":\n",
    "- ",
    "  ",
    "\n",
    "[",
    "]",
    "{",
    "}",
    ",",
    "&a ",
    "*a",
    "? ",
    "~",
  ];
  await fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 12 }), (parts) => {
      try {
        load(parts.join(""));
      } catch (error) {
        expect(error).toBeInstanceOf(Problem);
        expect((error as Problem).message).toMatch(/settings\.yaml, line \d+: [^\n]+\.$/);
      }
    }),
    { numRuns: 500 },
  );
});

test.each([
  " 'REDIS://user:p%40ss@Host/3' ",
  "rediss://[::1]:6380/0",
  "rediss+sentinel://:pw@a,b:26380/my%20master/1",
  "unix:///run/my%3F%20redis.sock?db=2&password=pw",
])("the URL %s keeps all but its credentials when it is stored", (url) => {
  const parsed = parseTargetUrl(url);
  expect(parseTargetUrl(plainUrl(parsed))).toEqual({ ...parsed, username: undefined, password: undefined });
});

test("the manual names every setting and variable, and its examples load", () => {
  const [manual = "", access = ""] = ["settings", "access"].map((page) =>
    readFileSync(join(ROOT_DIR, `docs/${page}.md`), "utf8"),
  );
  for (const name of [...Object.keys(settingsSchema.shape), ...VARIABLES.keys()])
    expect(manual).toMatch(new RegExp(`\`${name}[\`.]`));
  const examples = [...(manual + access).matchAll(/```yaml\n(.*?)```/gs)];
  expect(examples.length).toBeGreaterThan(1);
  const variables = { SHOP_PASSWORD: "a", OIDC_SECRET: "b", SLACK_URL: "https://hooks.example/c" };
  for (const [, yaml = ""] of examples) load(yaml, variables);
});
