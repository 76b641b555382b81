/** Decodes stored messages and their properties, and generates message ids. */
@NullMarked
package io.keelmq.client.internal.message;

import org.jspecify.annotations.NullMarked;
