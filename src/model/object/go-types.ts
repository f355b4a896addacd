import { isBuiltIn } from '../ownership/versions.js';
import { groupOf } from './object.js';

/** Built in, but with their Go types outside client-go. */
const EXTENSION_GROUPS = ['apiextensions.k8s.io', 'apiregistration.k8s.io'];

/** Whether clients such as kubectl, Helm and Flux have a Go type for objects of this API version. */
export function hasGoType(apiVersion: string): boolean {
  return isBuiltIn(apiVersion) && !EXTENSION_GROUPS.includes(groupOf(apiVersion));
}
