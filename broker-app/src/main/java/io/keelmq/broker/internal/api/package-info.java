/** The operations API: named operations that answer in JSON, over HTTP and over the broker's protocol alike. */
@NullMarked
package io.keelmq.broker.internal.api;

import org.jspecify.annotations.NullMarked;
