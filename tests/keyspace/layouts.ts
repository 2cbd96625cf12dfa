import { createHash } from "node:crypto";

const digest = (algorithm: string, index: number, encoding: "hex" | "base64" | "base64url" = "hex") =>
  createHash(algorithm).update(String(index)).digest(encoding);
const md5 = (index: number) => digest("md5", index);
const uuid = (index: number) => md5(index).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
const from = (alphabet: string, index: number, length: number) =>
  [...createHash("sha512").update(String(index)).digest().subarray(0, length)]
    .map((byte) => alphabet[byte % alphabet.length])
    .join("");
const ulid = (index: number) => `01J${from("0123456789ABCDEFGHJKMNPQRSTVWXYZ", index, 23)}`;
const WORDS = "the red fox old sea war king night garden stone river winter light house dark".split(" ");
const word = (index: number) => from("abcdefghijklmnopqrstuvwxyz", index, 5 + (index % 5));
const pick = (index: number, salt: number) => WORDS[parseInt(md5(index * 7 + salt).slice(0, 6), 16) % WORDS.length];
const slug = (index: number) => `${pick(index, 1)}-${pick(index, 2)}-${word(index)}`;
const date = (index: number) => new Date(1.7e12 + index * 86_400_000).toISOString();
const ipv6 = (index: number) => `2001:db8:${md5(index).slice(0, 3)}::${md5(index).slice(4, 8)}`;
const java = (text: string) => `\xac\xed\x00\x05t\x00${String.fromCharCode(text.length)}${text}`;
const utf8 = (text: string) => Buffer.from(text).toString("latin1");

/** Each layout's expected pattern, and its keys as latin1 bytes. */
export const LAYOUTS: [pattern: string, key: (index: number) => string][] = [
  ["viddown:1:detail:*", (i) => `viddown:1:detail:${i}`],
  ["viddown:1:v3:list:*", (i) => `viddown:1:v3:list:${word(i)}`],
  ["viddown:1:v10:list:*", (i) => `viddown:1:v10:list:${word(i)}`],
  [":1:detail:*", (i) => `:1:detail:${i}`],
  [
    ":1:views.decorators.cache.cache_page.site.GET.*",
    (i) => `:1:views.decorators.cache.cache_page.site.GET.${md5(i)}.${md5(1)}.en-us.UTC`,
  ],
  [
    ":1:django.contrib.sessions.*",
    (i) => `:1:django.contrib.sessions.cache${from("abcdefghijklmnopqrstuvwxyz0123456789", i, 32)}`,
  ],
  ["flask_cache_view//*", (i) => `flask_cache_view//${pick(i, 0)}/${i}`],
  ["flask_cache_*", (i) => `flask_cache_${digest("md5", i, "base64").slice(0, 22)}`],
  ["ns:views/products/*", (i) => `ns:views/products/${i}-20260101/${md5(i)}`],
  ["ns:views/users/*", (i) => `ns:views/users/${i}-20260101/${md5(i)}`],
  ["app-database-app-cache-user:*", (i) => `app-database-app-cache-user:${i}`],
  ["app-database-app-cache-post_*", (i) => `app-database-app-cache-post_${i}`],
  ["app_database_app_cache_:tag:*:entries", (i) => `app_database_app_cache_:tag:${word(i)}:entries`],
  ["aB3xYz9Qw1:*", (i) => `aB3xYz9Qw1:${word(i)}`],
  ["products::*", (i) => `products::${i}`],
  ["authors::*", (i) => `authors::${word(i)}`],
  ["\\xac\\xed\\x00\\x05t??member:*", (i) => java(`member:${i ** 3}`)],
  ["SampleInstance*", (i) => `SampleInstance${uuid(i)}`],
  ["ShopProduct*", (i) => `ShopProduct${i}`],
  ["keyv::keyv:*", (i) => `keyv::keyv:${slug(i)}`],
  ["bentocache:books:*", (i) => `bentocache:books:978${1e9 + i}`],
  ["wp:posts:*", (i) => `wp:posts:${i}`],
  ["zc:k:*", (i) => `zc:k:${md5(i).toUpperCase()}`],
  ["zc:ti:*", (i) => `zc:ti:69d_${["BLOCK", "CAT_P", "EAV_ENTITY"][i % 3]}_${i}`],
  ["user:*", (i) => `user:${i}`],
  ["user:*:profile", (i) => `user:${i}:profile`],
  ["user:*:orders:*", (i) => `user:${i % 50}:orders:${ulid(i)}`],
  ["handle:*:followers", (i) => `handle:${word(i)}:followers`],
  ["mail:*:inbox", (i) => `mail:${pick(i, 0)}_${word(i)}@example.com:inbox`],
  ["post:*", (i) => `post:${slug(i)}`],
  ["post:*:comments", (i) => `post:${slug(i)}:comments`],
  ["article:*", (i) => `article:${pick(i, 1)}-${pick(i, 2)}-${i}`],
  ["order:*", (i) => `order:ORD-${i}`],
  ["search:*", (i) => utf8(`search:${[`${pick(i, 0)} ${word(i)}`, `书${i}`, `книга${word(i)}`, word(i)][i % 4]}`)],
  ["热词:*", (i) => utf8(`热词:${String.fromCharCode(0x4e00 + i)}`)],
  ["page:*", (i) => `page:https://example.com:8443/${pick(i, 0)}/${word(i)}?q=a:${i}`],
  ["route:*", (i) => `route:/${pick(i, 0)}/${word(i)}`],
  ["visitors:*", (i) => `visitors:${date(i).slice(0, 10)}`],
  ["metrics:*", (i) => `metrics:${date(i)}`],
  ["thumb:*", (i) => `thumb:${digest("sha1", i, "base64url")}`],
  ["blob:*", (i) => `blob:${digest("sha256", i, "base64")}`],
  ["cart:*:items", (i) => `cart:{${i}}:items`],
  ["{team:*}:roster", (i) => `{team:${i}}:roster`],
  ["sess:*", (i) => `sess:${word(i)}`],
  ["sess_*", (i) => `sess_${from("abcdefghijklmnopqrstuvwxyz0123456789", i, 26)}`],
  ["celery-task-meta-*", (i) => `celery-task-meta-${uuid(i)}`],
  ["acct_*_balance", (i) => `acct_${i}_balance`],
  ["acct_*_limits", (i) => `acct_${i}_limits`],
  ["geo.city.*", (i) => `geo.city.${word(i)}`],
  ["pref_*_theme", (i) => `pref_${word(i)}_theme`],
  ["api/v2/books/*", (i) => `api/v2/books/${i}`],
  ["stock|*|count", (i) => `stock|${uuid(i)}|count`],
  ["a\\*:*", (i) => `a*:${i}`],
  ["t\\[1\\]:*", (i) => `t[1]:${i}`],
  ["t1:*", (i) => `t1:${i}`],
  ["MyAppUser*", (i) => `MyAppUser${i}`],
  ["Billing*", (i) => `Billing${md5(i)}`],
  ["customer:*", (i) => `customer:${pick(i, 0)}_${i}`],
  ["filter:*", (i) => `filter:{"page":${i},"tag":"${pick(i, 0)}"}`],
  ["list:page=*", (i) => `list:page=${i}&sort=${pick(i, 0)}`],
  ["tenant*:invoice:*", (i) => `tenant${i % 7}:invoice:${i}`],
  ["own:lock:*", (i) => `own:lock:{shop:v7:${pick(i, 0)}:${word(i)}}`],
  ["cachescope:*", (i) => `cachescope:${["lock:a:b:", "bloom:", "counters"][i % 3]}${i}`],
  ["geoip:*", (i) => `geoip:${i % 2 ? ipv6(i) : `10.0.${i >> 8}.${i % 256}`}`],
  ["throttle_anon_*", (i) => `throttle_anon_${ipv6(i)}`],
  ["nic:*:state", (i) => `nic:${md5(i).slice(0, 12).match(/../g)!.join(":")}:state`],
  ["memo:get_user*", (i) => `memo:get_user(${i},'${word(i)}')`],
  ["*:summary", (i) => `${uuid(i)}:summary`],
];

/** A fixed shuffle, standing in for SCAN's order. */
export const shuffled = (keys: string[]) =>
  keys
    .map((key) => ({ key, order: createHash("md5").update(key).digest().readUInt32BE() }))
    .sort((a, b) => a.order - b.order)
    .map(({ key }) => key);

export const range = (count: number) => Array.from({ length: count }, (_, index) => index + 1);
export { word, slug, md5 };
