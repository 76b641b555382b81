/**
 * Writes, flushes, reads and scans the CommitLog, the append-only files that hold every message. In the storage
 * modules, a <i>position</i> is a CommitLog offset and an <i>offset</i> is a queue offset. Not part of the public API.
 */
@NullMarked
package io.keelmq.commitlog.internal;

import org.jspecify.annotations.NullMarked;
