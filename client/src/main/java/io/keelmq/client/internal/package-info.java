/** The SDK's parts, put together by {@link io.keelmq.client.internal.Client}. Not part of the public API. */
@NullMarked
package io.keelmq.client.internal;

import org.jspecify.annotations.NullMarked;
