const MAX_NAME_BYTES = 120;
const MAX_DEPTH = 20;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

/** Names that Windows accepts, and that stay distinct where letter case is ignored. */
export class PortableNames {
  readonly #chosen = new Map<string, string>();
  readonly #used = new Set<string>();

  of(file: string): string[] {
    const steps = file.split('/').filter(Boolean);
    const segments = [...steps.slice(0, MAX_DEPTH), steps.slice(MAX_DEPTH).join('_')].filter(Boolean);
    const result: string[] = [];
    for (const [index, segment] of (segments.length > 0 ? segments : ['_']).entries()) {
      const parent = result.join('/');
      const isFolder = index < segments.length - 1;
      const key = `${parent}/${segment}`;
      const name = (isFolder && this.#chosen.get(key)) || this.#claim(parent, segment);
      if (isFolder) this.#chosen.set(key, name);
      result.push(name);
    }
    return result;
  }

  #claim(parent: string, segment: string): string {
    let safe = segment.replace(/[<>:"\\|?*\p{Cc}]|[. ]$/gu, '_').replace(WINDOWS_DEVICE, '_$&');
    // Git and editors act on what they find in a folder of that name.
    if (/^\.?git(~\d)?$/i.test(safe)) safe = `_${safe}`;
    while (Buffer.byteLength(safe) > MAX_NAME_BYTES) safe = [...safe.slice(-MAX_NAME_BYTES)].slice(1).join('');
    for (let copy = 1; ; copy++) {
      const name = copy === 1 ? safe : `${copy}-${safe}`;
      const folded = `${parent}/${name}`.normalize().toLowerCase();
      if (this.#used.has(folded)) continue;
      this.#used.add(folded);
      return name;
    }
  }
}
