/** A broker as a member of a replicated group. Ratis elects the leader and ships the log; no other package knows it. */
@NullMarked
package io.keelmq.replication.internal;

import org.jspecify.annotations.NullMarked;
