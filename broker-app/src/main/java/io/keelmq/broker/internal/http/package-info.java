/** The HTTP port: health, metrics, the operations API and the console. */
@NullMarked
package io.keelmq.broker.internal.http;

import org.jspecify.annotations.NullMarked;
