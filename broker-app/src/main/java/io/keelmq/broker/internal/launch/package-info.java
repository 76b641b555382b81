/** The broker as a process: its main class, console and log. */
@NullMarked
package io.keelmq.broker.internal.launch;

import org.jspecify.annotations.NullMarked;
