// The package imports every generated API class, which takes longer than scanning most clusters.
// The build therefore replaces this module with a bundle of just what KubeConfig needs.
export { KubeConfig } from '@kubernetes/client-node/dist/config.js';
