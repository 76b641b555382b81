/** The broker: its settings and the one place where its parts are put together. Not part of the public API. */
@NullMarked
package io.keelmq.broker.internal;

import org.jspecify.annotations.NullMarked;
