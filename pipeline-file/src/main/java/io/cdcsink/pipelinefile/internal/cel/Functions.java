package io.cdcsink.pipelinefile.internal.cel;

import static dev.cel.common.types.SimpleType.BOOL;
import static dev.cel.common.types.SimpleType.DYN;
import static dev.cel.common.types.SimpleType.INT;
import static dev.cel.common.types.SimpleType.STRING;

import dev.cel.bundle.CelBuilder;
import dev.cel.common.CelFunctionDecl;
import dev.cel.common.CelOverloadDecl;
import dev.cel.common.types.CelType;
import dev.cel.common.types.OpaqueType;
import dev.cel.common.types.TypeParamType;
import dev.cel.common.values.NullValue;
import dev.cel.runtime.CelFunctionBinding;
import dev.cel.runtime.CelFunctionOverload;
import dev.cel.runtime.CelUnknownSet;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** The operators of {@link Decimal}, and the functions that {@link Rewriting} puts in. */
@SuppressWarnings("Immutable") // the functions are stateless lambdas
final class Functions {
  static final String DECIMAL_OF = "decimal";
  static final String NOT_NULL = "@not_null";
  static final String COMPARABLE = "@comparable";

  private static final CelType DECIMAL = OpaqueType.create("decimal");
  private static final CelType ANY = TypeParamType.create("T");
  private static final Map<CelType, Class<?>> CLASSES =
      Map.of(DECIMAL, Decimal.class, INT, Long.class, DYN, Object.class, ANY, Object.class);

  private final CelBuilder cel;

  private Functions(CelBuilder cel) {
    this.cel = cel;
  }

  static CelBuilder addTo(CelBuilder cel) {
    new Functions(cel).addAll();
    return cel;
  }

  private void addAll() {
    addOperator("_+_", DECIMAL, Decimal::plus);
    addOperator("_-_", DECIMAL, Decimal::minus);
    addOperator("_*_", DECIMAL, Decimal::times);
    addOperator("_/_", DECIMAL, Decimal::dividedBy);
    addOperator("_<_", BOOL, (a, b) -> a.compareTo(b) < 0);
    addOperator("_<=_", BOOL, (a, b) -> a.compareTo(b) <= 0);
    addOperator("_>_", BOOL, (a, b) -> a.compareTo(b) > 0);
    addOperator("_>=_", BOOL, (a, b) -> a.compareTo(b) >= 0);
    add("-_", DECIMAL, args -> Decimal.of(args[0]).negated(), DECIMAL);
    add("int", INT, args -> Decimal.of(args[0]).truncated(), DECIMAL);
    add("string", STRING, args -> args[0].toString(), DECIMAL);
    add("round", DECIMAL, args -> Decimal.of(args[0]).rounded((Long) args[1]), DYN, INT);
    add(DECIMAL_OF, DECIMAL, args -> Decimal.of(args[0]), DYN);
    add(COMPARABLE, ANY, args -> Values.comparable(args[0]), ANY);
    // CEL passes an unknown on as SQL does a null, through && and || too.
    add(NOT_NULL, ANY, args -> isNull(args[0]) ? CelUnknownSet.create(0L) : args[0], ANY);
  }

  static boolean isNull(Object value) {
    return value instanceof NullValue
        || value instanceof com.google.protobuf.NullValue
        || value instanceof CelUnknownSet;
  }

  private void addOperator(String name, CelType result, BiFunction<Decimal, Decimal, ?> operator) {
    CelFunctionOverload apply = args -> operator.apply(Decimal.of(args[0]), Decimal.of(args[1]));
    add(name, result, apply, DECIMAL, DECIMAL);
    add(name, result, apply, DECIMAL, INT);
    add(name, result, apply, INT, DECIMAL);
  }

  private void add(String name, CelType result, CelFunctionOverload apply, CelType... parameters) {
    String id = name + Stream.of(parameters).map(CelType::name).toList();
    List<Class<?>> classes = Stream.of(parameters).<Class<?>>map(CLASSES::get).toList();
    cel.addFunctionDeclarations(
            CelFunctionDecl.newFunctionDeclaration(
                name, CelOverloadDecl.newGlobalOverload(id, result, parameters)))
        .addFunctionBindings(CelFunctionBinding.from(id, classes, apply));
  }
}
