export const FRAMEWORKS = ["Any language", "Node", "Python", "Django", "Spring", "HTTP"] as const;
export type Framework = (typeof FRAMEWORKS)[number];

/** A name as one word of a shell command, whatever it holds. */
const shellWord = (text: string): string => (/^[\w:./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`);

/** How an application reports a namespace's hits and misses. */
export function snippetFor(
  framework: Framework,
  { namespace, target, origin }: { namespace: string; target: string; origin: string },
): { about: string; code: string } {
  const name = JSON.stringify(namespace);
  const field = (counter: string): string => JSON.stringify(`${counter}:${namespace}`);
  const endpoint = `${origin}/api/v1/targets/${encodeURIComponent(target)}/counters`;
  const snippets: Record<Framework, string[]> = {
    "Any language": [
      "Send one of these after each read, or add up and send them every second.",
      `HINCRBY cachescope:counters ${field("hit")} 1`,
      `HINCRBY cachescope:counters ${field("miss")} 1`,
    ],
    Node: [
      "Install the package that npm pack makes of Cachescope's clients/node folder. It sends once a second.",
      'import { createReporter } from "cachescope-client";',
      "const reporter = createReporter({ redis });",
      `if (cached === null) reporter.miss(${name}, key);`,
      `else reporter.hit(${name}, key);`,
    ],
    Python: [
      "Install Cachescope's clients/python folder with pip. The reporter sends once a second.",
      "from cachescope_client import Reporter",
      "reporter = Reporter(redis)",
      `reporter.miss(${name}, key) if cached is None else reporter.hit(${name}, key)`,
    ],
    Django: [
      "Install Cachescope's clients/python folder with pip, and use its backend in place of django-redis's. Bump then works too.",
      'CACHES["default"]["BACKEND"] = "cachescope_client.django.RedisCache"',
    ],
    Spring: [
      "Set spring.cache.redis.enable-statistics=true, and add the metrics page in Settings → Metrics endpoints, or to the settings file.",
      "prometheusEndpoints:",
      "  - name: my-app",
      `    target: ${JSON.stringify(target)}`,
      "    url: http://my-app:8080/actuator/prometheus",
    ],
    HTTP: [
      "Post increments every few seconds, with an operator's token.",
      `curl ${shellWord(endpoint)} \\`,
      '  -H "Authorization: Bearer $CACHESCOPE_TOKEN" -H "Content-Type: application/json" \\',
      `  -d ${shellWord(JSON.stringify({ counters: [{ namespace, hit: 90, miss: 10 }] }))}`,
    ],
  };
  const [about = "", ...lines] = snippets[framework];
  return { about, code: lines.join("\n") };
}
