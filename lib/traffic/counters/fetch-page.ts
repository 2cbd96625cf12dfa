import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { get as httpGet, type IncomingMessage } from "node:http";
import { get as httpsGet } from "node:https";
import { isIP } from "node:net";
import type { PrometheusEndpoint } from "@/lib/config/traffic";

const MAX_PAGE_MB = 20;
const MAX_ADDRESSES = 100;

/** The processes behind a URL's host. One family only, since a host with both would be counted twice. */
export async function addressesOf(url: string): Promise<string[]> {
  const found = await lookup(new URL(url).hostname.replace(/^\[|\]$/g, ""), { all: true });
  const family = Math.min(...found.map((entry) => entry.family));
  const addresses = [...new Set(found.filter((entry) => entry.family === family).map(({ address }) => address))];
  if (addresses.length > MAX_ADDRESSES) throw new Error(`its name has over ${MAX_ADDRESSES} addresses`);
  return addresses;
}

/** Reads an endpoint's page from one of its addresses. It follows no redirect, which could take the token elsewhere. */
export async function fetchPage(endpoint: PrometheusEndpoint, address: string, signal: AbortSignal): Promise<string> {
  const { token, username, password = "" } = endpoint;
  const url = new URL(endpoint.url);
  const request = (url.protocol === "https:" ? httpsGet : httpGet)(url, {
    signal,
    // A pooled connection is filed under the host's name, and may lead to another of its addresses.
    agent: false,
    ...(username && { auth: `${username}:${password}` }),
    headers: { accept: "text/plain;version=0.0.4", ...(token && { authorization: `Bearer ${token}` }) },
    lookup: (_, { all }, answer) => answer(null, all ? [{ address, family: isIP(address) }] : address, isIP(address)),
  });
  try {
    const [response] = (await once(request, "response")) as [IncomingMessage];
    // From here on a failure also ends the body, which is where it is thrown.
    request.on("error", () => undefined);
    if (response.statusCode !== 200) throw new Error(`it answered HTTP ${response.statusCode}`);
    let page = "";
    for await (const chunk of response.setEncoding("utf8") as AsyncIterable<string>)
      if ((page += chunk).length > MAX_PAGE_MB * 2 ** 20) throw new Error(`its page is over ${MAX_PAGE_MB} MB`);
    return page;
  } finally {
    request.destroy();
  }
}
