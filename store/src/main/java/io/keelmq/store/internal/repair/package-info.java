/** Rebuilding damaged queues and index files from the log, while the rest goes on serving. */
@NullMarked
package io.keelmq.store.internal.repair;

import org.jspecify.annotations.NullMarked;
