/** Abstracts the disk and the clock, so that a simulation can replace both. */
@NullMarked
package io.keelmq.commitlog.internal.disk;

import org.jspecify.annotations.NullMarked;
