/** The seams through which the store meets the disk and the clock, so that a simulation can stand in for both. */
@NullMarked
package io.keelmq.commitlog.internal.disk;

import org.jspecify.annotations.NullMarked;
