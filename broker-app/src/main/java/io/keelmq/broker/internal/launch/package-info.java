/** Runs the broker as a process: the main class, console output and logging. */
@NullMarked
package io.keelmq.broker.internal.launch;

import org.jspecify.annotations.NullMarked;
