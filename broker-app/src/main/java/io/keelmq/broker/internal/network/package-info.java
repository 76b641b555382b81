/** Listeners, connections and their back-pressure. It knows frames, but no request. */
@NullMarked
package io.keelmq.broker.internal.network;

import org.jspecify.annotations.NullMarked;
