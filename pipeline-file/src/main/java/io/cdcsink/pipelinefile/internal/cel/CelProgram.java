package io.cdcsink.pipelinefile.internal.cel;

import dev.cel.bundle.Cel;
import dev.cel.bundle.CelBuilder;
import dev.cel.bundle.CelFactory;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelOptions;
import dev.cel.common.CelValidationException;
import dev.cel.common.ast.CelReference;
import dev.cel.extensions.CelExtensions;
import dev.cel.parser.CelParser;
import dev.cel.parser.CelParserFactory;
import dev.cel.parser.CelStandardMacro;
import dev.cel.parser.CelUnparserFactory;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelRuntime;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A checked expression, which takes and gives values as a row holds them. */
public final class CelProgram {
  private final Set<String> variables;
  private final CelRuntime.Program program;
  private final String normalText;

  /** Standard CEL with its string functions. Add the variables to it. */
  public static CelBuilder environment() {
    return Functions.addTo(
        CelFactory.standardCelBuilder()
            .setOptions(
                CelOptions.current()
                    .enableHeterogeneousNumericComparisons(true)
                    .comprehensionMaxIterations(100_000)
                    .build())
            .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
            .addCompilerLibraries(CelExtensions.strings())
            .addRuntimeLibraries(CelExtensions.strings()));
  }

  /** {@code name} stands for the text in an error. */
  public CelProgram(String name, String text, Cel environment)
      throws CelValidationException, CelEvaluationException {
    CelAbstractSyntaxTree parsed = environment.parse(text, name).getAst();
    CelAbstractSyntaxTree checked = environment.check(Rewriting.of(parsed)).getAst();
    variables =
        checked.getReferenceMap().values().stream()
            .map(CelReference::name)
            .collect(Collectors.toSet());
    program = environment.createProgram(checked);
    // With no macros, each call stays as it was written.
    CelParser plain = CelParserFactory.standardCelParserBuilder().build();
    String unparsed = CelUnparserFactory.newUnparser().unparse(plain.parse(text).getAst());
    normalText = unparsed.replaceAll("(?<=\\w)\\[\"(\\w+)\"]", ".$1");
  }

  /** The text, whatever its spacing, quoting, parentheses and comments. */
  public String normalText() {
    return normalText;
  }

  public boolean reads(String variable) {
    return variables.contains(variable);
  }

  public @Nullable Object evaluate(Function<String, @Nullable Object> variables)
      throws CelEvaluationException {
    return Values.toColumn(
        program.eval(name -> Optional.ofNullable(variables.apply(name)).map(Values::toCel)));
  }
}
