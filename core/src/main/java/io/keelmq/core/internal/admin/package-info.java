/** The operations API: named operations that answer in JSON, over HTTP and over the broker's protocol alike. */
@NullMarked
package io.keelmq.core.internal.admin;

import org.jspecify.annotations.NullMarked;
