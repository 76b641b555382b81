/**
 * Replicates a broker's CommitLog across a Raft replica set. Apache Ratis elects the leader and ships the entries; no
 * other module uses it. Start reading at {@link io.keelmq.replication.internal.ReplicaSetNode}.
 */
@NullMarked
package io.keelmq.replication.internal;

import org.jspecify.annotations.NullMarked;
