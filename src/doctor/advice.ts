export interface HostAdvice {
  node: string;
  git: string;
  certificate: string;
}

const TRUST_IT = 'contract setup --certificate FILE';

/** What a user of each OS can do about their own machine. */
export function hostAdvice(platform: NodeJS.Platform): HostAdvice {
  if (platform === 'win32') {
    return {
      node: 'Run: winget install OpenJS.NodeJS.LTS',
      git: 'Run: winget install Git.Git, then open a new terminal.',
      certificate: `Export your network's authority from certmgr.msc as Base-64 X.509, then run: ${TRUST_IT}`,
    };
  }
  if (platform === 'darwin') {
    return {
      node: 'Run: brew install node',
      git: 'Run: brew install git',
      certificate: `Export your network's authority from Keychain Access as a .pem file, then run: ${TRUST_IT}`,
    };
  }
  return {
    node: 'Install a current LTS release, with a version manager such as nvm or from your distribution.',
    git: "Install it with your distribution's package manager, as in: sudo apt-get install git",
    certificate: `Get your network's authority as a PEM file, then run: ${TRUST_IT}`,
  };
}
