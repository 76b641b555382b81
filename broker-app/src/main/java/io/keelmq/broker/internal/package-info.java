/** Starts a broker: connects the store, the core, replication and the front ends. Not part of the public API. */
@NullMarked
package io.keelmq.broker.internal;

import org.jspecify.annotations.NullMarked;
