/** Each request and its answer, declared once for both ends. */
@NullMarked
package io.keelmq.protocol.internal.request;

import org.jspecify.annotations.NullMarked;
