/** The CommitLog: its files, and how they are written, forced, read and scanned. Not part of the public API. */
@NullMarked
package io.keelmq.commitlog.internal;

import org.jspecify.annotations.NullMarked;
