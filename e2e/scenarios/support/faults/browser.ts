/** Calls the dashboards' HTTP API as a page does, and stays with one replica for as long as it serves. */
export function browserOf({ dashboards }) {
  let current = dashboards[0];

  function send(path, body) {
    if (!current.url) current = dashboards.find(({ url }) => url) ?? current;
    if (!current.url) throw new Error("No dashboard serves");
    const { origin, searchParams } = new URL(current.url);
    return fetch(origin + path, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${searchParams.get("token")}`, "content-type": "application/json" },
      body: body && JSON.stringify(body),
    });
  }

  async function get(path) {
    const response = await send(`/api${path}`);
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
    return response.json();
  }

  return {
    send,
    get,
    /** With no answer, the status is that of a proxy that got none. */
    async decide(request) {
      try {
        const response = await send("/api/decisions", request);
        return { status: response.status, body: await response.json() };
      } catch (error) {
        return { status: 502, body: { error: error.message } };
      }
    },
    /** `list` is `deletions` or `upgrades`. */
    async item(list, title) {
      const { rows } = await get(`/${list}?${new URLSearchParams({ q: title })}`);
      const details = await Promise.all(rows.map(({ id }) => get(`/${list}/${id}`)));
      return details.flatMap(({ items }) => items).find((item) => item.title === title);
    },
  };
}
