/** Network addresses. */
@NullMarked
package io.keelmq.common.internal.net;

import org.jspecify.annotations.NullMarked;
