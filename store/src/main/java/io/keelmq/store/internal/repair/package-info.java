/**
 * Rebuilds damaged ConsumeQueues and IndexFiles from the CommitLog, and a replica's damaged records from other nodes,
 * while the store keeps serving.
 */
@NullMarked
package io.keelmq.store.internal.repair;

import org.jspecify.annotations.NullMarked;
