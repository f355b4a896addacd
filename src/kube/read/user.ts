import { textAt } from '../../model/json/value.js';
import type { Cluster } from '../cluster.js';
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
