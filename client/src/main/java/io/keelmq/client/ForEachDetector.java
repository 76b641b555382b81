package io.keelmq.client;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.Spliterator;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * Detects whether a stream over polled messages passes them one by one to {@code forEach}, so that automatic commits
 * can treat the stream as a loop.
 */
final class ForEachDetector {
    /** The operations that pass each element on before they take the next. */
    private static final Set<String> ONE_BY_ONE = Set.of("filter", "map", "flatMap", "peek");

    private final Runnable onFailure;
    private boolean oneByOne = true;
    private boolean endsInForEach;

    private ForEachDetector(Runnable onFailure) {
        this.onFailure = onFailure;
    }

    /**
     * Returns a stream that reads from {@code loop} if it ends in {@code forEach}, and from {@code other} otherwise.
     *
     * @param onFailure runs if a stream that does not end in {@code forEach} throws
     */
    static <T> Stream<T> stream(Supplier<Spliterator<T>> loop, Supplier<Spliterator<T>> other, Runnable onFailure) {
        ForEachDetector detector = new ForEachDetector(onFailure);
        return detector.wrap(
                StreamSupport.stream(() -> (detector.endsInForEach ? loop : other).get(), Spliterator.ORDERED, false));
    }

    @SuppressWarnings("unchecked") // the proxy only forwards to the stream
    private <T> Stream<T> wrap(Stream<T> stream) {
        return (Stream<T>) Proxy.newProxyInstance(
                ForEachDetector.class.getClassLoader(), new Class<?>[] {Stream.class}, (proxy, method, arguments) -> {
                    endsInForEach = oneByOne && method.getName().startsWith("forEach");
                    oneByOne &= ONE_BY_ONE.contains(method.getName());
                    try {
                        Object result = method.invoke(stream, arguments);
                        return result instanceof Stream<?> next ? wrap(next) : result;
                    } catch (InvocationTargetException e) {
                        if (!endsInForEach) {
                            onFailure.run();
                        }
                        throw e.getTargetException();
                    }
                });
    }
}
