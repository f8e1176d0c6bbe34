import { $ } from 'zx';
import { root } from './root.mjs';

// Import this after `prepare()`, which installs zx.

$.preferLocal = root;
if (process.platform === 'win32') {
  // Windows may have no bash, and always has cmd.
  Object.assign($, { shell: true, prefix: '', postfix: '' });
  $.quote = (word) => (/^[\w./\\:=-]+$/.test(word) ? word : `"${word.replaceAll('"', '""')}"`);
}

export * from 'zx';
