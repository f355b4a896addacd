export const RELEASE = 'release';
export const NOTICES = 'THIRD-PARTY-NOTICES';

/** Go's names, which krew uses, for what Node calls a platform and an architecture. */
export const goName = (name) => ({ win32: 'windows', x64: 'amd64' })[name] ?? name;

export const programName = (platform) => (goName(platform) === 'windows' ? 'fieldmend.exe' : 'fieldmend');

export const archiveName = (version, os, arch) => `fieldmend_${version}_${os}_${arch}.tar.gz`;
