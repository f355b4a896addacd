import { getIn, textAt } from '../../model/json/value.js';
import type { ObjectRef } from '../../model/object/object.js';
import type { Cluster } from '../cluster.js';
import type { ResourceType } from '../discovery/discovery.js';
import { orUndefined } from '../errors.js';

/** The name that the server knows this user by. Undefined if it will not say, as before Kubernetes 1.28. */
export async function userName(cluster: Cluster): Promise<string | undefined> {
  const review = await orUndefined(
    cluster.request({
      method: 'POST',
      path: '/apis/authentication.k8s.io/v1/selfsubjectreviews',
      // A review stores nothing. As a dry run it is also retried like a read.
      query: { dryRun: 'All' },
      body: { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' },
    }),
  );
  return textAt(review, 'status', 'userInfo', 'username');
}

/** Whether RBAC lets this user delete the object. That is asked, and not tried. True where the server will not say. */
export async function mayDelete(
  cluster: Cluster,
  { group, plural }: ResourceType,
  { namespace, name }: ObjectRef,
): Promise<boolean> {
  const resourceAttributes = { verb: 'delete', group, resource: plural, namespace, name };
  const review = await orUndefined(
    cluster.request({
      method: 'POST',
      path: '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
      query: { dryRun: 'All' },
      body: {
        apiVersion: 'authorization.k8s.io/v1',
        kind: 'SelfSubjectAccessReview',
        spec: { resourceAttributes },
      },
    }),
  );
  return getIn(review, 'status', 'allowed') !== false;
}
