/** Builds the broker's core, and lists the services that front ends call. */
@NullMarked
package io.keelmq.core.internal;

import org.jspecify.annotations.NullMarked;
