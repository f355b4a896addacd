/**
 * One spelling for all the addresses of a Git repository: its host and path, in lower case. Ports go, since one server
 * has one for SSH and another for HTTPS. So does any password, which makes the result safe to print.
 */
export function repositoryOf(address: string): string {
  const text = address.trim();
  const [, host = '', path = text] =
    /^[a-z][a-z\d+.-]*:\/\/(?:.*@(?=[^@]*$))?([^/]*?)(?::\d*)?(\/.*)?$/i.exec(text) ??
    /^(?:[^/]*@)?([^/:]{2,}):(.*)$/.exec(text) ??
    [];
  return (
    `${host}/${path.replace(/^\/+|[?#].*$/g, '')}`
      .toLowerCase()
      .replace(/\/?(\.git)?\/*$/, '')
      .replace(/^(?:www|ssh|altssh)\./, '')
      // Azure DevOps and Bitbucket Server put a word into the path that depends on the protocol.
      .replace(/^(dev\.azure\.com)\/v3\//, '$1/')
      .replace(/\/_git\/|(?<=^[^/]+)\/scm\//, '/')
  );
}
