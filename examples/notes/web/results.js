import escapeHtml from 'escape-html';

/** Searches a notes server, and returns the notes that it found as an HTML list, best first. */
export async function renderResults({ url, token }, query) {
  const get = async (path) => {
    const response = await fetch(new URL(path, url), { headers: { Authorization: `Bearer ${token}` } });
    const document = await response.json();
    if (!response.ok) throw new Error(document.error);
    return document;
  };
  const { ids } = await get(`/search?${new URLSearchParams({ q: query })}`);
  const notes = await Promise.all(ids.map((id) => get(`/notes/${id}`)));
  return `<ol>${notes.map(({ id, text }) => `<li id="${id}">${escapeHtml(text)}</li>`).join('')}</ol>`;
}
