// The service worker, which keeps the site's files for visits without a network.

/** The build fills these in. All files but the page and its licences lie in a folder of this name. */
declare const VERSION: string;
declare const FILES: string[];

/** As much of a service worker's globals as this needs. */
declare const self: {
  registration: { scope: string };
  clients: { claim(): Promise<void> };
  addEventListener(type: string, listener: (event: ServiceEvent) => void): void;
};
interface ServiceEvent {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

/** Other copies of the site may share this origin. */
const PREFIX = `bestchance ${self.registration.scope} `;
const CACHE = PREFIX + VERSION;
/** After this long, a network that does not answer counts as none. */
const WAIT_MILLISECONDS = 3000;

async function keepAll(): Promise<void> {
  const cache = await caches.open(CACHE);
  const isFixed = (file: string): boolean => file.startsWith(VERSION);
  await cache.addAll(
    FILES.map((it) => new Request(it, { cache: isFixed(it) ? "force-cache" : "reload" })),
  );
}

/** A new version becomes active only once no page of the old one is open. */
async function dropOlder(): Promise<void> {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(older.map((name) => caches.delete(name)));
  await self.clients.claim();
}

/** The page comes from the network if it can, so that a new version shows. The rest never changes. */
async function respond(request: Request): Promise<Response> {
  const isPage = request.mode === "navigate";
  const address = request.url.replace(/\/(?=$|[?#])/, "/index.html");
  // A page of a newer version runs under this worker until all tabs close, and has a cache of its own.
  const kept = await caches.match(address, {
    ignoreSearch: true,
    ...(isPage && { cacheName: CACHE }),
  });
  if (!kept) return fetch(request);
  // A server may have redirected `index.html`, and such a response cannot answer a navigation.
  const copy = new Response(kept.body, kept);
  if (!isPage) return copy;
  // A plain file server lets the browser keep a page for days, whose files may be gone by then.
  const fresh = fetch(request, { cache: "no-cache" }).then((it) => (it.status < 500 ? it : copy));
  const late = new Promise<Response>((resolve) => setTimeout(resolve, WAIT_MILLISECONDS, copy));
  return Promise.race([fresh.catch(() => copy), late]);
}

self.addEventListener("install", (event) => event.waitUntil(keepAll()));
self.addEventListener("activate", (event) => event.waitUntil(dropOlder()));
self.addEventListener("fetch", (event) => {
  if (event.request.method === "GET") event.respondWith(respond(event.request));
});

export {};
