"""Prints Storm's value for a PRISM model, with stormpy 2. Arguments: MODEL CONSTANTS PROPERTY MODE.

MODE is `exact` or `float`.
"""

import sys

import stormpy

path, constants, query, mode = sys.argv[1:]
program = stormpy.parse_prism_program(path)
properties = stormpy.parse_properties(query, program)
program, properties = stormpy.instantiate_constants(program, constants, properties)
build = stormpy.build_model[stormpy.Rational] if mode == "exact" else stormpy.build_model
model = build(program, properties)
result = stormpy.model_checking(model, properties[0], only_initial_states=True)
print(float(result.get_value(model.initial_states[0])))
