"""Prints Storm's value for a PRISM model, with stormpy 2. Arguments: MODEL CONSTANTS PROPERTY MODE.

MODE is `float`, `sound` or `exact`. `build` solves nothing, and prints the number of states.
Of several initial states, it takes the one with the greatest value.
"""

import sys

import stormpy

path, constants, query, mode = sys.argv[1:]
program = stormpy.parse_prism_program(path)
properties = [] if mode == "build" else stormpy.parse_properties(query, program)
program, properties = stormpy.instantiate_constants(program, constants, properties)
build = stormpy.build_model[stormpy.Rational] if mode == "exact" else stormpy.build_model
model = build(program, properties)
if mode == "build":
    print(model.nr_states)
else:
    environment = stormpy.environments.sound() if mode == "sound" else None
    result = stormpy.model_checking(
        model, properties[0], only_initial_states=True, environment=environment
    )
    print(max(float(result.get_value(state)) for state in model.initial_states))
