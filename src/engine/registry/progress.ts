import prettyBytes from 'pretty-bytes';

/** What the engine says during a pull or an import. */
export interface Message {
  id?: string;
  status?: string;
  progressDetail?: { current?: number; total?: number };
  error?: string;
  errorDetail?: { message?: string };
}

/** Gives a line for each message. That of a download has the sum of all layers. */
export function describePull(): (message: Message) => string {
  const layers = new Map<string, { current: number; total: number }>();
  const sum = (key: 'current' | 'total') =>
    prettyBytes([...layers.values()].reduce((bytes, layer) => bytes + layer[key], 0));
  return ({ id = '', status = '', progressDetail: { current = 0, total = 0 } = {} }) => {
    const known = layers.get(id);
    if (status === 'Download complete' && known) known.current = known.total;
    if (status !== 'Downloading' || total <= 0) return [id, status].filter(Boolean).join(': ');
    layers.set(id, { current, total });
    return `Fetching layers (${sum('current')} of ${sum('total')})`;
  };
}
