import { Option } from 'commander';
import { appendTo } from '../flags.ts';

/** The answers that `contract setup` takes in place of questions, beside `--project`, `--setup` and `--allow-docker`. */
export interface SetupFlags {
  registry?: string;
  base?: string;
  apt?: string;
  conda?: string;
  pypi?: string;
  npm?: string;
  go?: string;
  proxy?: string;
  proxyBypass?: string;
  certificate?: string[];
  clear?: string[];
  example?: boolean;
  clone?: string;
  warm?: string[] | false;
  run?: string | false;
}

export function setupOptions(): Option[] {
  return [
    new Option('--registry <host>', 'a mirror for the base image and service images'),
    new Option('--base <image>', 'a Debian 13 image to build on, or "bootstrap" to make one (Linux)'),
    new Option('--apt <url>', 'a Debian mirror'),
    new Option('--conda <url>', 'a mirror of the conda-forge channel'),
    new Option('--pypi <url>', 'a Python package index'),
    new Option('--npm <url>', 'an npm registry'),
    new Option('--go <url>', 'a Go module proxy'),
    new Option('--proxy <url>', 'an HTTP proxy for downloads'),
    new Option('--proxy-bypass <hosts>', 'hosts to reach without it, separated by commas'),
    new Option('--certificate <file>', 'a PEM file of authorities to trust; may be repeated').argParser(appendTo),
    new Option('--clear <setting>', 'remove a saved setting; may be repeated').argParser(appendTo),
    new Option('--example', 'choose the bundled example as the project').conflicts('clone'),
    new Option('--clone <dir>', 'clone LangBot there, and choose it as the project'),
    new Option('--warm <suite>', 'prepare a suite, or "all"; may be repeated').argParser(
      (suite, earlier: string[] | false) => appendTo(suite, earlier || []),
    ),
    new Option('--no-warm', 'prepare none'),
    new Option('--run <suite>', 'run a suite at the end'),
    new Option('--no-run', 'run none'),
  ];
}
